"""Gets the skills to teammates."""
