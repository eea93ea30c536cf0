# Laid over config.yaml, this shrinks the real studies to seconds. The corpora come from tests/synthetic.py.
corpora:
  news: &few {vocabulary: {min_count: 2, topic_min_documents: 2}, npmi_reference: null}
  imdb: {<<: *few, npmi_reference: news}
  apnews: *few
  imdb-tdlm: *few
  bnc: *few
  news-headlines: *few
studies:
  tiny:
    datasets: [news, imdb]
    seeds: [1]
    settings: &tiny
      network: {embedding: 8, hidden: 8}
      latent: {size: 2}
      topic_model: {hidden: 8}
      training: {steps: 10, batch: 8, validations: 2}
      likelihood: {samples: 2}
      sampling: {sentences: 20, per_topic: 3, per_temperature: 5}
    rows:
      - {model: lm}
      - {model: tgvae, topics: 3, flows: 2}
      - {model: tgvae-plus, topics: 3}
  desktop:
    settings:
      <<: *tiny
      training: {steps: 10, batch: 8, validations: 2, learning_rate: [0.00001, 0.02], trial_steps: 5}
    rows:
      - {model: lm}
      - {model: lm-cache}
      - {model: lm-steered, topics: 3}
  paper:
    seeds: [1]
    threads: 1
    settings: *tiny
    rows:
      - {model: lm}
      - {model: tgvae, topics: 3, flows: 2, variant: both-faults}
    summaries:
      settings: *tiny
      rows: [{model: tgvae, topics: 3, flows: 2}]
study: tiny
