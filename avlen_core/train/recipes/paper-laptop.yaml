# Changes to paper.yaml for about an hour of one core: the same layers, narrower and on smaller
# pictures, with MiniLM in CLIP's place and a warm start by imitation.
format: 1
text_encoder: sentence-transformers/all-MiniLM-L6-v2
sizes:
  senses: {picture: 32}
  encoders: {widths: [8, 16, 32, 64], groups: 2}
  locator: {widths: [8, 16, 32, 64], groups: 2}
  classifier: {widths: [16, 32, 64, 128]}
  transformer: {width: 128}
  navigator: {memory: 8}
stages:
  # The oracle comes with --from shipped.
  segmenter: {budget: 0}
  speaker: {budget: 0}
  category: {budget: 48_000, batch: 64, fresh: 24, learning_rate: 2.0e-3, schedule: trapezoid}
  location: {budget: 32_000, batch: 32, fresh: 16, learning_rate: 1.5e-3, schedule: trapezoid}
  encoders: {budget: 200_000, batch: 32, fresh: 10, learning_rate: 1.5e-3, schedule: trapezoid}
  # The encoders stay as that left them, which makes πg's steps cheap.
  ppo: {budget: 0}
  imitation-memory:
    budget: 170_000
    learning_rate: 1.0e-3
    schedule: trapezoid
    batch: 160
    environments: 16
    step_limit: 60
    teacher_until: 0.6
  ppo-memory: &ppo
    budget: 100_000
    learning_rate: 5.0e-5
    entropy: 0.01
    value_weight: 0.05
    clips_value: false
    normalises_advantages: true
    environments: 16
    step_limit: 60
    rollout_steps: 48
    minibatches: 4
    location_rate: 1.0e-4
    location_passes: 1
  follower: {budget: 12_000, learning_rate: 5.0e-4, fresh: 16, batch: 16, step_limit: 60}
  follower-rollouts: {budget: 1_500, learning_rate: 1.0e-4, batch: 16, step_limit: 60}
  asker: &asker {budget: 1_200, rollout_steps: 50, step_limit: 60, learning_rate: 1.0e-3}
  asker-memory: *asker
