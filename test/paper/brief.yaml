# The published sizes, and every stage for a moment.
text_encoder: sentence-transformers/all-MiniLM-L6-v2
stages:
  segmenter: {budget: 64}
  speaker: {budget: 64}
  category: {budget: 16, batch: 8}
  location: {budget: 16, batch: 8}
  encoders: {budget: 16, batch: 8, segmentation_weight: 1, floor_weight: 1}
  imitation: &imitation {budget: 8, batch: 4, environments: 4}
  ppo: &ppo {budget: 24, environments: 2, rollout_steps: 6, location_passes: 2}
  imitation-memory: *imitation
  ppo-memory: *ppo
  follower: &follower {budget: 8, environments: 2, fresh: 4, batch: 2}
  follower-rollouts: *follower
  asker-imitation: *imitation
  asker: &asker {budget: 24, environments: 2, rollout_steps: 6}
  asker-memory: *asker
