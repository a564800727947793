"""What is exchanged with people: doubtful cases, blind samples, and the reasons for a label."""

# What there is to read of each story, whether it is a page or a post.
SHOWN = """
    SELECT story_id, coalesce(stories.url, found.url) AS url, title,
        coalesce(stories.text, posts.text)[:600] AS text
    FROM stories
    FULL JOIN (SELECT story_id, min(url) AS url FROM appearances GROUP BY ALL) found
        USING (story_id)
    LEFT JOIN posts ON posts.post_id = coalesce(stories.post_id, story_id)
"""
