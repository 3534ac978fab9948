"""What an agent asks for: context, a profile, reminders, procedures and consolidation."""
