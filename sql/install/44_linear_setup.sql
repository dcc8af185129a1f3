-- What the operator says about Linear: where each team's work is done, and who its people are on GitHub.

CREATE TABLE public.ship_linear_teams (
    team text PRIMARY KEY,
    owner text NOT NULL,
    repo text NOT NULL
);

COMMENT ON TABLE public.ship_linear_teams IS 'The repository for each Linear team''s issues, by the team''s key. ship_linear_team changes it.';

CREATE TABLE public.ship_linear_people (
    person text PRIMARY KEY,
    login text NOT NULL
);

COMMENT ON TABLE public.ship_linear_people IS 'Who may command ship from Linear, by e-mail address or user id, and the GitHub login whose write access they use. ship_linear_person changes it.';

SELECT pg_extension_config_dump('public.ship_linear_teams', '');
SELECT pg_extension_config_dump('public.ship_linear_people', '');
GRANT SELECT ON public.ship_linear_teams, public.ship_linear_people TO ship_reader;

CREATE FUNCTION public.ship_linear_team(team text, repository text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key text := upper(btrim(team, E' \t\r\n') COLLATE "C");
    named record := ship_internal.as_repo(btrim(repository, E' \t\r\n'));
BEGIN
    IF coalesce(key, '') !~ '^[A-Z0-9]{1,16}$' THEN
        RAISE 'that is not the key of a Linear team' USING ERRCODE = 'invalid_parameter_value',
            HINT = 'Give the letters that begin its issues'' keys, such as ENG.';
    END IF;
    IF repository IS NOT NULL AND named.owner IS NULL THEN
        RAISE 'that is not a repository' USING ERRCODE = 'invalid_parameter_value', HINT = 'Write it as owner/repo.';
    END IF;
    DELETE FROM public.ship_linear_teams t WHERE t.team = key;
    INSERT INTO public.ship_linear_teams SELECT key, named.owner, named.repo WHERE repository IS NOT NULL;
END $$;

COMMENT ON FUNCTION public.ship_linear_team IS 'Has a Linear team''s issues built in a repository (owner/repo). NULL forgets the team.';

CREATE FUNCTION public.ship_linear_person(person text, github_login text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    who text := lower(btrim(person, E' \t\r\n') COLLATE "C");
    login text := ltrim(btrim(github_login, E' \t\r\n'), '@');
BEGIN
    IF coalesce(who, '') !~ '^([^@ ]{1,200}@[^@ ]{1,200}|[0-9a-f-]{36})$' OR login !~ '^[A-Za-z0-9_-]{1,100}$' THEN
        RAISE 'that is not a person on Linear and a login on GitHub' USING ERRCODE = 'invalid_parameter_value',
            HINT = 'Give an e-mail address or a Linear user id, and then a GitHub login.';
    END IF;
    DELETE FROM public.ship_linear_people p WHERE p.person = who;
    INSERT INTO public.ship_linear_people SELECT who, login WHERE login IS NOT NULL;
END $$;

COMMENT ON FUNCTION public.ship_linear_person IS 'Lets a person on Linear (an e-mail address or a user id) command ship wherever this GitHub login can write. NULL takes that away.';
GRANT EXECUTE ON FUNCTION public.ship_linear_team, public.ship_linear_person TO ship_operator;

CREATE FUNCTION ship_internal.linear_repository(key text, OUT owner text, OUT repo text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT t.owner, t.repo INTO owner, repo FROM public.ship_linear_teams t WHERE t.team = split_part(key, '-', 1);
    IF NOT FOUND THEN
        RAISE 'the Linear team % has no repository', split_part(key, '-', 1) USING ERRCODE = 'no_data_found',
            HINT = format('Name one in SQL: SELECT ship_linear_team(%L, ''owner/repo'');', split_part(key, '-', 1));
    END IF;
END $$;

COMMENT ON FUNCTION ship_internal.linear_repository IS 'The repository for the issue with this key. It is an error if there is none.';

CREATE FUNCTION ship_internal.linear_login(person jsonb) RETURNS text
LANGUAGE sql STABLE RETURN (
    SELECT p.login FROM public.ship_linear_people p
    WHERE p.person IN ($1->>'id', lower(($1->>'email') COLLATE "C") COLLATE "default")
    ORDER BY p.person = $1->>'id' DESC LIMIT 1);

COMMENT ON FUNCTION ship_internal.linear_login IS 'The GitHub login of a Linear user; NULL if the operator has not listed them.';
