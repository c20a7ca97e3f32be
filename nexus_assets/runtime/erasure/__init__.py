"""What an erasure takes, the list that keeps it out, and the check that it is gone. A build does the erasing."""
