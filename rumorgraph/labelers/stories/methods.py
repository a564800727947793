"""How a link between a story and a claim came about."""

BY_RULE = "appearance"  # a fact-check names the story: also the role in `appearances`
GIVEN = "source"  # people judged the link, for an imported set
GUARD = "guard"  # the story is of a kind that takes no label
UNREAD = "none"  # nothing could compare the two
MATCHED = "match"  # the first step of alignment, whose score is that the story is about the claim
READ = "match+nli"  # both steps, with the score of the second
