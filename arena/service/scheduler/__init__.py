"""The scheduler, which starts what is due and decides which job the workers get next."""
