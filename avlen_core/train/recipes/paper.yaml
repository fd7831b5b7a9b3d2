# AVLEN's published sizes and hyper-parameters. Budgets count all workers together, and are for a
# cluster. On each of 4 nodes with 8 GPUs:
#
#   torchrun --nnodes 4 --nproc-per-node 8 --rdzv-backend c10d --rdzv-endpoint FIRST_NODE:29400 \
#     -m avlen_core.cli train --preset paper --device cuda --out /shared/runs/paper
format: 2
text_encoder: open_clip:ViT-B-32-quickgelu/openai
sizes:
  segmenter: {widths: [48, 96, 160]}
  speaker: {width: 160}
  senses: {picture: 64, gate_db: -72.0, gain_db: 50.0, distractors: false}
  encoders: {widths: [16, 32, 64, 128], groups: 16}
  locator: {widths: [16, 32, 64, 128], groups: 16}
  classifier: {widths: [64, 128, 256, 512]}
  transformer: {width: 256, heads: 8}
  navigator: {memory: 150, temperature: 1.0}
  follower: {text_width: 512, memory: 3, history: transformer}
stages:
  # The oracle, as in `default`. Budgets in examples.
  segmenter: {budget: 528_000}
  speaker: {budget: 384_000}

  # The paper makes 50 passes over a set of seconds. Here each is drawn about 50 times.
  category:
    budget: 5_120_000
    learning_rate: 1.0e-3
    batch: 1024
    fresh: 20
    replay: 100_000
    <<: &adam {schedule: constant, weight_decay: 0.0, eps: 1.0e-8, grad_norm: 0.0}

  # `location`, `encoders` and all kinds of imitation are warm starts, which the paper does not have.
  location: &supervised
    {<<: *adam, budget: 0, learning_rate: 1.0e-3, batch: 64, fresh: 20, replay: 100_000}
  encoders: {<<: *supervised, sight_weight: 20.0, floor_weight: 0.0, segmentation_weight: 0.0}
  imitation: &imitation
    <<: *adam
    budget: 0
    learning_rate: 2.5e-4
    grad_norm: 2.0
    batch: 64
    replay: 30_000
    environments: 24
    step_limit: 160
    teacher_until: 0.5
    teacher_share: 0.0

  # From here on, budgets are in environment steps. 20k updates × 150 steps × 8 × 32 GPUs.
  ppo: &ppo
    budget: 768_000_000
    location_rate: 1.0e-3
    location_passes: 5
    <<: &dd_ppo
      <<: *adam
      learning_rate: 2.5e-4
      eps: 1.0e-5
      grad_norm: 0.2
      environments: 8
      step_limit: 500
      rollout_steps: 150
      epochs: 2
      minibatches: 2
      clip: 0.2
      clips_value: true
      value_weight: 0.5
      entropy: 0.05
      gamma: 0.99
      gae_lambda: 0.95
      normalises_advantages: false
      quorum: 0.6
  imitation-memory: *imitation
  ppo-memory: *ppo

  # 30k updates × 5 steps × 8.
  follower: &follower
    <<: *adam
    budget: 1_200_000
    learning_rate: 1.0e-5
    schedule: cosine
    environments: 8
    step_limit: 500
    fresh: 40
    batch: 8
    replay: 20_000
  follower-rollouts: {<<: *follower, budget: 10_800_000, asking_chance: 0.08}

  asker-imitation:
    <<: *adam
    budget: 0
    learning_rate: 2.5e-4
    grad_norm: 2.0
    batch: 64
    replay: 30_000
    environments: 24
    step_limit: 160
    reach: 6
  # 3k updates × 150 steps × 6 × 4 GPUs.
  asker: &asker
    <<: *dd_ppo
    budget: 10_800_000
    environments: 6
    r_neg: -1.2
    r_f: -0.5
    tau: 11
  asker-memory: *asker
