"""Where jobs run: the GPUs of this machine, a Slurm site, and what each job asks for."""
