# Laid over config.yaml, this shrinks the real studies to seconds. The corpora come from tests/synthetic.py.
corpora:
  news: {vocabulary: {min_count: 2, topic_min_documents: 2}}
  imdb: {vocabulary: {min_count: 2, topic_min_documents: 2}}
studies:
  tiny:
    datasets: [news, imdb]
    seeds: [1]
    settings:
      network: {embedding: 8, hidden: 8}
      latent: {size: 2}
      topic_model: {hidden: 8}
      training: {steps: 10, batch: 8, validations: 2}
      likelihood: {samples: 2}
      sampling: {sentences: 20, per_topic: 3}
    rows:
      - {model: lm}
      - {model: tgvae, topics: 3, flows: 2}
      - {model: tgvae-plus, topics: 3}
study: tiny
