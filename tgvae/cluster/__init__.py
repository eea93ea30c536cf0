"""Where jobs run: the cards of this machine, a Slurm site, and what each job asks for."""
