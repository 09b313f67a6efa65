"""A copy is skipped. A text that only looks like one never is."""

import unicodedata

import pytest

COPIES = [
    ("Never force-push to main.", "never force push to MAIN!"),
    ("Use pnpm, not npm.", "Use pnpm -- not npm"),
    ("Use pnpm, not npm.", "Use  pnpm ,\nnot\tnpm ..."),
    ("Use pnpm, not npm.", "Use pnpm - not npm !!!"),
    ("Lint first. Then test.", "Lint first.Then test."),
    ("Don’t use “smart” quotes.", "Dont use smart quotes"),
    ("Run `make lint` **before** pushing.", "Run make lint before pushing"),
    ("Run `make lint`, `make test`.", "Run make lint, make test"),
    ("**Why:** it is slow.\n\n- Cache it.", "Why: it is slow. Cache it."),
    ("# Caching\n\nCache the index.", "Cache the index."),
    ("Flags live in config/flags.yaml.", "FLAGS LIVE IN CONFIG/FLAGS.YAML"),
    ("Run git branch -d after a merge.", "RUN GIT BRANCH -D AFTER A MERGE."),
    ("Send 1,000 rows at once.", "Send 1000 rows at once"),
    ("커밋 제목은 짧게 쓴다.", "커밋제목은 짧게쓴다"),
    ("커밋 제목은 짧게 쓴다.", unicodedata.normalize("NFD", "커밋 제목은 짧게 쓴다")),
    ("APIは、10回まで。", "ＡＰＩは１０回まで！"),
    ("先备份，再升级。", "先备份 再升级"),
    ("Die Straße ist gesperrt.", "DIE STRASSE IST GESPERRT"),
    ("कोड की जाँच करें।", "कोड की जाँच करें"),
]
LOOKALIKES = [
    ("Write the addon in C++.", "Write the addon in C."),
    ("Write the addon in C#.", "Write the addon in C."),
    ("Retry the job when code == 0.", "Retry the job when code != 0."),
    ("Retry the job when code = 0.", "Retry the job when code != 0."),
    ("Return early if !ready.", "Return early if ready."),
    ("The client timeout is 1.5 seconds.", "The client timeout is 15 seconds."),
    ("The client makes 3-5 attempts.", "The client makes 35 attempts."),
    ("The job runs on shards 1, 2.", "The job runs on shards 12."),
    ("The tolerance is 0,125 mm.", "The tolerance is 0125 mm."),
    ("Set the worker limit to -1.", "Set the worker limit to 1."),
    ("작업자 제한 값은 -1이다.", "작업자 제한 값은 1이다."),
    ("Sample 5% of the requests.", "Sample 5 of the requests."),
    ("Never commit the .env folder.", "Never commit the env folder."),
    ("Write the report to ./out.", "Write the report to ../out."),
    ("Write the report to /tmp/out.", "Write the report to tmp/out."),
    ("The entry point is app/main.py.", "The entry point is app_main.py."),
    ("Name the owner column user_id.", "Name the owner column userId."),
    ("Ignore src/* in the linter.", "Ignore src/** in the linter."),
    ("Clean up with git branch -d.", "Clean up with git branch -D."),
    ("Separate the columns with ; in exports.", "Separate the columns with , in exports."),
    ("Separate the columns with `;`.", "Separate the columns with `,`."),
    ("Quote all strings with `'`.", 'Quote all strings with `"`.'),
    ("An empty result is returned as [].", "An empty result is returned as {}."),
    ("Index the buffer as items[0].", "Index the buffer as items(0)."),
    ("The array holds 10² items.", "The array holds 102 items."),
    ("브랜치는 -d 옵션으로 지운다.", "브랜치는 -D 옵션으로 지운다."),
    ("Reject the job when !(a && b).", "Reject the job when (a && b)."),
    ("> 5 retries is an error.", "5 retries is an error."),
    ("Run pip install -e . before the tests.", "Run pip install -e before the tests."),
    ("Run npm test -- --watch locally.", "Run npm test --watch locally."),
    ("The price is (base + fee) * rate.", "The price is base + (fee * rate)."),
    ("Friday deploys ✅", "Friday deploys ❌"),
    ("Uruchamiaj testy przed wysłaniem.", "Nie uruchamiaj testy przed wysłaniem."),
    ("कोड की समीक्षा दिन में करें", "कोड की समीक्षा दान में करें"),
    ("ต้องรันการทดสอบก่อนส่งโค้ด", "ไม่ต้องรันการทดสอบก่อนส่งโค้ด"),
]


@pytest.mark.parametrize(("note", "content"), COPIES)
def test_a_copy_is_high(project, note, content):
    path = project.remember(note)
    assert project.hint(content) == ("High", path)


@pytest.mark.parametrize(("note", "content"), LOOKALIKES + [pair[::-1] for pair in LOOKALIKES])
def test_a_lookalike_is_moderate(project, note, content):
    path = project.remember(note)
    assert project.hint(content) == ("Moderate", path)
