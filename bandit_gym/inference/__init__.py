"""What data say of the arms: functions of arrays."""
