"""What every part needs: time, errors, limits, scope paths, rights, settings and tasks."""
