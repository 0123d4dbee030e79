"""What every layer uses: errors, checks of parameters, progress and safe writing."""
