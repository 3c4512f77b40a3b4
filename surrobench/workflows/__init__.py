"""One public function for each command. Each imports what it needs when it is called."""
