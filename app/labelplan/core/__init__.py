"""What every process needs: settings, the database and the stored files."""
