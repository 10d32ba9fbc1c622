format: 1
name: quickstart
seed: 0
steps: 1024
threads: 1
env:
  players: 2
  mode: campaign
  first_level: 1
  last_level: 3
  clock: human
  focus: auto
  sacrifice: false
  patience: 200
  max_signals: 3
  max_events: 10000
  max_cycles:
  practice: false
  rewards:
    cards: 1.0
    level: 0.0
    mistake: -1.0
    time: 0.0
ppo:
  games: 16
  horizon: 8
  epochs: 2
  minibatches: 2
  learning_rate: 0.002
  gamma: 0.95
  gae_lambda: 0.8
  clip: 0.2
  entropy: 0.01
  hidden: 8
  device: cpu
  critic: central
  memory: tracker
  habits:
    slices: true
    width: 1.0
    crowding: 0.5
    blind_crowding: 0.3
    blind_margin: 0.3
    blind_doubt: 0.22
    stop_bias: 0.15
    card_bias: 0.0
    restless: 1e-05
    defer: 0.3
  free_waits: false
  first_spread: 0.1
  last_spread: 0.05
  order_loss: 300.0
  false_stop: 0.1
  curriculum: 0.0
  silent_share: 0.0
  partners: []
evaluation:
  games: 8
  checks: 2
  check_games: 8
