"""What Rails declares through calls: associations, callbacks and routes."""
