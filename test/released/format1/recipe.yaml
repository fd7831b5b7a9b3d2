# Every network of `default`, at the smallest size that runs.
format: 1
sizes:
  segmenter: {widths: [2, 2, 2]}
  listener: {channels: 2, width: 4}
  recogniser: {widths: [2, 2, 2, 2, 2]}
  navigator: {channels: 2, width: 4}
  follower: {width: 4, layers: 1, sides: true}
  speaker: {width: 4}
  asker: {width: 4}
stages:
  segmenter: {budget: 32}
  listener: {budget: 64}
  recogniser: {budget: 64}
  speaker: {budget: 64}
  follower: {budget: 128, learning_rate: 1e-3}
  imitation: {budget: 24}
  ppo: {budget: 48}
  follower-rollouts: {budget: 24}
  asker: {budget: 48}
