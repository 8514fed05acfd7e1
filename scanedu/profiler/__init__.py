"""The ways to a profile. sampling makes one of a program or a launch, however large, and drawing shows it."""
