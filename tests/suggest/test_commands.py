import pytest

from beeteam.suggest import commands


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("TOKEN=hunter npm run build -- hunter 2>&1 | tail", ["npm run build"]),
        ("cd web && .venv/bin/python3 -m pytest -k hunter", ["python -m pytest"]),
        ("git commit -m \"$(cat <<'EOF'\nit's \"a\nhunter )\nEOF\n)\" && git push hunter", ["git commit", "git push"]),
        ("cat > .env <<EOF\nhunter\nEOF\nmake test", ["cat", "make test"]),
        ("cat <<EOF\nhunter", ["cat"]),
        ("echo 'a; hunter' \"b\nhunter\" $'c\\'; hunter' d\\;hunter # ; hunter", ["echo"]),
        ('echo "open; hunter', ["echo"]),
        ('make "hunter"; make KEY=hunter; make ghp_4hunter9', ["make"] * 3),
        ("A='x hunter' B=$(echo hunter) C=(x hunter) mysql -p hunter", ["mysql"]),
        ("curl https://example.com/hunter \\\n hunter; npx https://example.com/hunter", ["curl", "npx"]),
        ("(cd a && git -C hunter status); sudo -u hunter ls", ["git status", "ls"]),
        ("for x in hunter; do gh pr view hunter; done", ["gh pr view"]),
        ("case $x in\nhunter) ls;; esac", []),
    ],
)
def test_only_the_names_of_commands_are_kept(line, names):
    assert commands.names_in(line) == names


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("bash -ex ./scripts/deploy.sh staging hunter", "bash scripts/deploy.sh staging"),
        ('sh "scripts/deploy.sh" hunter', "sh scripts/deploy.sh"),
        ("bash -lc 'make release TOKEN=hunter'", "make release"),
        ("bash /home/hunter/backup.sh", "bash backup.sh"),
        ("scripts/release.sh --token hunter", "./scripts/release.sh"),
        ("bin/rails db:migrate", "./bin/rails db:migrate"),
        ("./gradlew assembleRelease -Pkey=hunter", "./gradlew assembleRelease"),
        ("node_modules/.bin/prisma db push", "prisma db push"),
        ("python3.11 manage.py createsuperuser hunter", "python manage.py createsuperuser"),
        ("python -c 'hunter.py'", "python"),
        ("node -e hunter.js", "node"),
        ("node tools/ghp4hunter9abcdefghij.js", "node"),
        ("php artisan migrate", "php artisan migrate"),
        ("go run ./cmd/gen hunter", "go run ./cmd/gen"),
        ("npx -y prisma@5 migrate dev --name hunter", "npx prisma migrate dev"),
        ("npx prisma generate", "npx prisma generate"),
        ("npx @changesets/cli publish", "npx @changesets/cli publish"),
        ("npx tsx scripts/seed.ts hunter", "npx tsx scripts/seed.ts"),
        ("pnpm --filter hunter exec playwright test hunter", "pnpm exec playwright test"),
        ("yarn add hunter", "yarn add"),
        ("npm run test:e2e", "npm run test:e2e"),
        ("npm --otp hunter publish", "npm publish"),
        ("uv run --with hunter python -m alembic upgrade hunter", "uv run python -m alembic upgrade"),
        ("bundle exec rake db:seed", "bundle exec rake db:seed"),
        ("make -j4 -C hunter KEY=hunter docs", "make docs"),
        ("docker compose -f hunter.yml up -d hunter", "docker compose up"),
        ("docker login -u hunter -p test", "docker login"),
        ("kubectl -n test --token hunter rollout status hunter", "kubectl rollout status"),
        ("aws s3 sync hunter s3://hunter", "aws s3 sync"),
        ("aws configure set hunter hunter", "aws configure set"),
        ("ourtool deploy prod hunter", "ourtool deploy prod"),
        ("sshpass test hunter", "sshpass"),
        ("git checkout dev", "git checkout"),
    ],
)
def test_a_name_keeps_script_subcommand_and_target(line, name):
    assert commands.names_in(line) == commands.names_in(name) == [name]
