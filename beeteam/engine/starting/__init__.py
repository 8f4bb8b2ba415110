"""Works out the run that a request asks for, and what the user must agree to first."""
