# Every config is laid over this one.

# A cell's settings are these, overlaid in turn by its study's, its model's, its variant's and its row's.
defaults:  # the paper's sizes, and our choice where it states none
  network: {embedding: 300, hidden: 600, dropout: 0.4, length: 30, cell: gru}
  latent: {size: 64, anneal: 0.3}
  topic_model: {hidden: 256, context: 300, diversity: 0.1}
  plus: {pointer: 256, coherence: 15, topic_bias: true, background: true, tied: true}
  transformer: {layers: 4, span: 512}
  pretrained: {name: HuggingFaceTB/SmolLM2-135M, revision: 93efa2f097d58c2a74874c7e644dbc9b0cee75a2, tuned: true}
  judge: {name: openai-community/gpt2, revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e}
  training:
    steps: 26000  # about six epochs of IMDB
    batch: 256
    learning_rate: 0.001
    validations: 12
    validation_documents: 2000
    patience: 4
    sampled_words: 1500
    cuda_graphs: true
  likelihood: {samples: 128, drift: 0.002, documents: null}
  sampling:
    sentences: 10000
    per_topic: 100
    guidances: [0, 1, 2, 3, 5]
    temperatures: [0.6, 0.8, 1.0, 1.2]
    per_temperature: 1000
  scoring: {references: 10000}
  summary: {source_length: 64, copy_words: false}
  vision: {tags: false}
  decoding: {beam: 5, max_words: 30, length_penalty: 1.0, no_repeats: true, valid_documents: 2000}
  rouge: {ascii_only: false}

models:
  scn: {vision: {tags: true}}
  lm-steered: {scoring: {nmf: true, lda: true, plsa: true}}
  tgvae-plus:
    network: {dropout: 0.1}
    likelihood: {shuffled_topics: true}
    scoring: {nmf: true}
  tgvae-pretrained:
    training:
      {steps: 60, batch: 12, learning_rate: 0.05, trial_steps: 0, validations: 2, validation_documents: 24, sampled_words: 0, cuda_graphs: false}
    sampling: {sentences: 2, per_topic: 20, temperatures: []}
    decoding: {valid_documents: 100}
