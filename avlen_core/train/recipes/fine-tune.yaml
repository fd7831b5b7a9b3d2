# A few minutes of πl at a low rate, for `--from shipped --dialogue LOG`.
format: 1
stages:
  segmenter: {budget: 0}
  listener: {budget: 0}
  recogniser: {budget: 0}
  speaker: {budget: 0}
  follower: {budget: 25_600, learning_rate: 2.0e-4}
  imitation: {budget: 0}
  ppo: {budget: 0}
  follower-rollouts: {budget: 0}
  asker: {budget: 0}
