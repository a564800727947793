import pytest

from rumorgraph.errors import RecipeError


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("[claims]\nmax_age_days =\xa05", "no-break space"),
        ("[claims]\nlanguages = [“en”]", "curly quotes"),
        ("```toml\n[claims]\n```", "remove those lines"),
        ("[platforms.x]\nbudget = 1e308", "budget: Input should be less than"),
        ("[platforms.x]\nmax_posts_per_story = 9223372036854775807", "whole number over"),
        ("[platforms.x]\ntoken_env = 'a-secret-token'", "token_env: String should match"),
        ("[sources.datacommons]\nurl = 'https://me:a-secret@a.example/'", "name or password"),
        ("[collect]\nallow_origins = ['http://a..example']", "web address"),
    ],
)
def test_a_recipe_s_fault_is_named_and_no_secret_is_repeated(workspace, recipe, message):
    workspace.recipe_path.write_text(recipe, "utf-8")
    with pytest.raises(RecipeError, match=message) as refusal:
        workspace.collect(estimate=True)
    assert "a-secret" not in str(refusal.value)
