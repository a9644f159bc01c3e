"""The functions behind the commands, a module for each. Only here do tasks, systems and the leaderboard meet."""
