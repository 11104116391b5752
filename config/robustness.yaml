# Draws all unstated settings together, rather than one at a time. Meant for a cluster.
robustness:
  mode: joint
  samples: 200

perirhinal:
  variation_seeds: 40
