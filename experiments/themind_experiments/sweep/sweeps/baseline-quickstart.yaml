# The leaderboard's quickstart.
base: quickstart
set: {threads: 1}
seeds: [10, 11, 12, 13, 14]
