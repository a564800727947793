"""What is exchanged with people: doubtful cases, blind samples, and the reasons for a label."""
