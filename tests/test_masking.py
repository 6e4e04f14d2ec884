"""Credentials are masked wherever text leaves, and ordinary values stay. All are made up."""

import json

import pytest

from contextshrinker.core.search.secrets import blanked, find_secrets, redact
from contextshrinker.usage.history import recent
from support import callers

RANDOM = "q7Zk2Vx9Lm4Rb8Tn3Wc6"
DASHES = "-" * 5
KEY_LINE = "Ab1xxxx2" * 8


@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("a.py", 'API_KEY: str = "§"'),
        ("a.py", 'api_key: str | None = "§"'),
        ("a.py", 'x = os.environ.get("CLIENT_SECRET", "§")'),
        ("a.py", 'x = env(\n    "DB_PASSWORD",\n    default="§",\n)'),
        ("a.py", 'app.config["SECRET_KEY"] = b"§"'),
        ("a.py", "f(PASSWORD=other2, password='§')"),
        ("a.py", 'URL = "redis://:§@localhost:6379/0"'),
        ("a.py", 'URL = "jdbc:mysql://db/x?user=bob&password=§&ssl=1"'),
        ("a.py", "# password: §"),
        ("a.ts", 'const secret = process.env.SECRET || "§";'),
        ("a.ts", "const accessToken: string =\n  `§`;"),
        ("a.go", 'const dbPassword string = "§"'),
        ("a.java", 'source.setPassword("§");'),
        ("a.cs", 'var c = "Server=db;Password=§;Pooling=true";'),
        ("a.php", "define( 'DB_PASSWORD', '§' );"),
        ("a.php", "['password' => '§']"),
        ("a.sql", "CREATE USER app WITH PASSWORD '§';"),
        ("a.sql", "CREATE USER app IDENTIFIED BY '§';"),
        ("a.md", "export DB_PASSWORD=§\naws_secret_access_key = §"),
        ("a.sh", "export DB_PASSWORD=§ PORT=1\nlogin --password § --user me\nTOKEN=$OTHER"),
        ("a.sh", 'X="${DB_PASSWORD:-§}"'),
        ("Dockerfile", "ENV DB_PASSWORD §\nARG NPM_TOKEN=§"),
        ("a.yml", "pass: § # note\nbypass: cache\nsecret_key_base: §\nDB_PASSWORD_PROD: §"),
        ("a.yml", "db:\n  private_key: |\n    §\n    §\n  port: 1"),
        ("a.yml", "- name: DB_PASSWORD\n  value: §\n- DB_PASSWORD=§"),
        ("a.yml", "password: ${DB_PASSWORD:§}"),
        ("a.json", '[{"name": "API_KEY", "value": "§"}, {"é": 1, "password": "§"}]'),
        ("a.properties", "spring.datasource.password=§\nport=1"),
        ("a.xml", '<password>§</password><add key="ApiKey" value="§"/>'),
        ("a.ipynb", r'"password = \"§\"\n",'),
        ("a.ipynb", r'"os.environ[\"API_KEY\"] = \"§\"\n",'),
        ("a.java", r'String body = "{\"path\": \"C:\\\\\", \"password\": \"§\"}";'),
        ("a.rs", 'const API_KEY: &str = "§";\nstatic SECRET: &\'static str = "§";'),
        ("a.c", 'const char password[] = "§";'),
        ("a.cs", 'public string Password { get; set; } = "§";'),
        ("a.sh", "curl -s \\\n  -u bob:§ localhost\nmysqldump -u root -p§ shop"),
        ("a.bat", "set DB_PASSWORD=§"),
        ("a.service", "Environment=DB_PASSWORD=§"),
        ("a.yml.j2", "password: §\ntoken: {{ token }}"),
        ("redis.conf", "port 6379\nrequirepass §\nmasterauth §"),
        ("a.fish", "set -gx DB_PASSWORD §"),
        ("a.csh", "setenv DB_PASSWORD §"),
        ("a.tpl", "password: §"),
        ("a.cpp", 'std::string password{"§"};'),
        ("a.py", 'get(url, auth=("bob", "§"))\nHTTPBasicAuth(user, "§")'),
        ("a.xml", "<password>§</password> plain1 <a/>"),
        ("a.ini.dist", "password = §"),
        ("a.xml", '<entry key="db.password">§</entry>'),
    ],
)
@pytest.mark.parametrize("secret", ["hunter2x", RANDOM])
def test_a_value_under_a_credentials_name_is_masked(path, template, secret):
    assert redact(path, template.replace("§", secret)) == template.replace("§", "<redacted>")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.go", f'var jwtSecret = []byte("{RANDOM}")'),
        ("a.py", f'STRIPE_KEY = SecretStr("{RANDOM}")'),
        ("a.py", f'HEADERS = {{"Authorization": "Bearer {RANDOM}"}}'),
        ("a.ts", f'test("accepts ghp_{RANDOM}", () => {{}})'),
        ("a.py", f'api_key = "/{RANDOM}/a"'),
        ("a.yml", f"APP_KEY: base64:{RANDOM}"),
    ],
)
def test_a_random_value_needs_less_of_a_name(path, text):
    assert RANDOM not in redact(path, text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", '{"jsonwebtoken": "9.0.2", "auth-token": "^5", "secret": "workspace:*"}'),
        ("a.yml", "max_token: 4096\nid-token: write\nTOKEN_URL: /oauth2/token\nsecretName: tls"),
        ("a.yml", "password: ${{ secrets.PASSWORD }}\ntoken: $TOKEN\napi_key: <your key>"),
        ("a.yml", "password:\n  type: string\nsecret: DB_SECRET\nurl: pg://me:${PASS}@db"),
        ("a.sh", 'curl -u "$USER:$PASS" x\ndocker run --name mysql -p3306:3306 -u 10:10 mysql'),
        ("a.java", r'String body = "{\"password\": \"" + password1 + "\", \"token\": \"%s\"}";'),
        ("i18n/de.json", '{"password": "Passwort"}'),
        ("a.json", '{"forgotPassword": "Forgot it?"}'),
        ("a.py", 'RESET_PASSWORD = "/api/v1/reset"\nAPI_KEY = "X-Api-Key"\nTOKEN = "identifier"'),
        ("a.py", 'fields = ["password", "password2"]\npassword = form.password1\nf(token=sha256)'),
        ("a.py", 'url = f"pg://me:{password}@db"\nhf_hub_cache_v2_folder = key("utf-8")'),
        ("a.py", 'CHANGE_PASSWORD = "change-password"\nkey = "user.profile2.settingsTitle"'),
        ("a.java", 'fail("(token == "+parser2.token()+")"); log("bad password "+user1+"!");'),
        ("a.php", r"$app->get('/password', '\Shop\Admin\PasswordController:index');"),
        ("a.php", "$rules['password'] = 'required|length:' . $least;"),
        ("a.php", "['password' => 'required|min:8', 'new_password' => 'hashed']"),
        ("a.java", f'pem.replace("{DASHES}BEGIN PRIVATE KEY{DASHES}", "").strip();'),
    ],
)
def test_an_ordinary_value_stays(path, text):
    assert redact(path, text) == text


@pytest.mark.parametrize(
    ("kind", "headers"),
    [("PRIVATE KEY", ""), ("PGP PRIVATE KEY BLOCK", "\n"), ("RSA PRIVATE KEY", "Proc-Type: 4\n\n")],
)
@pytest.mark.parametrize("line_end", ["\n", "\\n", '\\n" +\n  "'])
def test_a_private_key_is_masked_line_by_line(kind, headers, line_end):
    key = f"{DASHES}BEGIN {kind}{DASHES}\n{headers}§\n§\n¶\n{DASHES}END {kind}{DASHES}"
    template = f'load("{key}")'.replace("\n", line_end)
    text = template.replace("§", KEY_LINE).replace("¶", "Zz9w==")
    assert redact("a.rb", text) == template.replace("§", "<redacted>").replace("¶", "<redacted>")


def test_the_code_after_a_key_that_is_cut_short_stays():
    template = f'load("{DASHES}BEGIN PRIVATE KEY{DASHES}\\n§"); rejectsAKeyThatIsCutShort()'
    assert redact("a.java", template.replace("§", KEY_LINE)) == template.replace("§", "<redacted>")


@pytest.mark.parametrize(
    "token",
    [
        "AKIA" + "QZKVXLMR" * 2,
        f"sk-proj-{RANDOM}-{RANDOM}",
        f"xoxb-1234567890-1234567890123-{RANDOM}",
        f"eyJ{RANDOM}.{RANDOM}.{RANDOM}",
    ],
)
def test_a_well_known_token_needs_no_name(token):
    assert redact("a.md", f"Use {token} or {token}") == "Use <redacted> or <redacted>"


def test_a_password_of_one_word_is_masked_in_code():
    text = 'connect({ user: "postgres", password: "swordfish", token: "comma" })'
    assert redact("a.ts", text) == text.replace("swordfish", "<redacted>")


def test_a_blank_keeps_every_column():
    text = 'f(password="pässw0rd-é"); g()'
    blank = blanked(text, find_secrets("a.py", text))
    assert "ssw0rd" not in blank
    assert blank.encode().index(b"g()") == text.encode().index(b"g()")


def test_no_way_out_of_the_index_shows_a_credential(project, cli):
    opened = project(
        {
            "app.py": f'''\
from flask import Flask
app = Flask("shop")
API_KEY: str = "{RANDOM}"
def connect(password="{RANDOM}"):
    """Opens redis://:{RANDOM}@cache/0."""
@app.get("/hook/ghp_{RANDOM}")
def hook():
    return connect(password="{RANDOM}"), later()
def later(): ...
''',
            "deploy.yml": f"database:\n  password: {RANDOM}\n",
        }
    )
    answers = [
        opened.search_code("database password connect hook", 20),
        *map(opened.get_symbol, ["API_KEY", "connect", "hook"]),
        opened.query_graph("MATCH (s:Symbol) RETURN s, reverse(s.signature)"),
        opened.query_graph("MATCH (a)-[edge]->(b) RETURN edge, b"),
        opened.atlas(),
        opened.chunks("deploy.yml"),
    ]
    shown = repr(answers)
    assert RANDOM[:8] not in shown
    assert RANDOM[::-1][:8] not in shown
    assert 'API_KEY: str = "<redacted>"' in shown
    assert callers(opened, "later") == {"app.py::hook"}

    cli(opened.root, "search-code", f"who uses ghp_{RANDOM}")
    (event,) = recent(opened.root)
    assert "who uses <redacted>" in json.dumps(event.arguments)
