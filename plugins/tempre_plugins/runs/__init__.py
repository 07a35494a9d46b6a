"""The trained run that tempre ships, in the folder that has its name."""
