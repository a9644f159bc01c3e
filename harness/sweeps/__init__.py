"""Many runs as dependent jobs, on this machine or on Slurm."""
