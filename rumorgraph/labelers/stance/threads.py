"""Each post with what it answers. Nothing written later is read, so cut-offs hold."""

# A post that shares an article and answers nothing is read as a reply to the article's title.
# Its `remark` is what it adds to that title. `is_direct`: it answers the top of its thread.
THREADS = """
    SELECT story_id, post.post_id, post.text, post.language,
        post.post_id IS NOT DISTINCT FROM stories.post_id AS is_source,
        NOT is_source AND coalesce(shares.parent_id, post.parent_id) IS NULL AS is_top,
        NOT is_source AND coalesce(parent.post_id = stories.post_id, false) AS answers_source,
        is_top OR answers_source
            OR (NOT is_source AND parent.post_id IS NOT NULL AND parent.parent_id IS NULL)
            AS is_direct,
        if(is_top AND title != '', replace(post.text, title, ' '), post.text) AS remark,
        coalesce(source.text, title, '') AS story_text,
        CASE WHEN is_source THEN '' WHEN is_top THEN story_text ELSE coalesce(parent.text, '') END
            AS parent_text,
        NOT is_source AND coalesce(post.user_id = source.user_id, false) AS by_source_author,
        NOT is_source AND coalesce(post.user_id = parent.user_id, false) AS by_parent_author
    FROM shares JOIN stories USING (story_id)
    JOIN (FROM posts WHERE kind IS DISTINCT FROM 'repost' AND trim(text) != '') AS post
        ON post.post_id = shares.post_id
    LEFT JOIN posts AS parent ON parent.post_id = coalesce(shares.parent_id, post.parent_id)
    LEFT JOIN posts AS source ON source.post_id = stories.post_id
"""
