"""What every preset's stages share: the trainer, workers, rollouts, PPO and imitation."""
