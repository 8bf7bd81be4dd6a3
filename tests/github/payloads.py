"""GitHub's objects, each with the fields that its API description requires."""

import zlib

WHEN = "2026-01-01T00:00:00Z"


def _urls(base, names):
    return {f"{name}_url": f"{base}/{name}" for name in names.split()}


def _identity(url):
    return {"id": zlib.crc32(url.encode()), "node_id": "MDQ6", "url": url, "html_url": url}


def user(server, login):
    url = f"{server}/{login.removesuffix('[bot]')}"
    links = "avatar events followers following gists organizations received_events repos starred"
    return {
        **_identity(url),
        **_urls(url, f"{links} subscriptions"),
        "login": login,
        "type": "Bot" if login.endswith("[bot]") else "User",
        "site_admin": False,
        "gravatar_id": "",
    }


def profile(server, login):
    return {
        **user(server, login),
        **dict.fromkeys(["bio", "blog", "company", "email", "hireable", "location", "name"]),
        **dict.fromkeys(["followers", "following", "public_gists", "public_repos"], 0),
        **dict.fromkeys(["created_at", "updated_at"], WHEN),
        "user_view_type": "public",
    }


def repository(server, owner="octo"):
    url = f"{server}/{owner}/app"
    links = """archive assignees blobs branches clone collaborators comments commits compare
        contents contributors deployments downloads events forks git git_commits git_refs git_tags
        hooks issue_comment issue_events issues keys labels languages merges milestones
        notifications pulls releases ssh stargazers statuses subscribers subscription svn tags
        teams trees"""
    counts = """forks forks_count open_issues open_issues_count size stargazers_count watchers
        watchers_count"""
    flags = "archived disabled has_downloads has_issues has_pages has_projects has_wiki private"
    return {
        **_identity(url),
        **_urls(url, links),
        **dict.fromkeys(counts.split(), 0),
        **dict.fromkeys(flags.split(), False),
        **dict.fromkeys(["description", "homepage", "language", "license", "mirror_url"]),
        **dict.fromkeys(["created_at", "pushed_at", "updated_at"], WHEN),
        "name": "app",
        "full_name": f"{owner}/app",
        "owner": user(server, owner),
        "fork": owner != "octo",
        "default_branch": "main",
    }


def pull_request(server, base, head, *, number=7, owner="octo", branch="topic", title="A change"):
    def side(owner, ref, sha):
        where = {"repo": repository(server, owner), "user": user(server, owner)}
        return {"label": f"{owner}:{ref}", "ref": ref, "sha": sha, **where}

    url = f"{server}/octo/app/pull/{number}"
    links = "comments commits issue review_comment review_comments statuses"
    unset = """assignee auto_merge body closed_at merge_commit_sha mergeable merged_at merged_by
        milestone"""
    counts = "additions changed_files comments commits deletions review_comments"
    return {
        **_identity(url),
        **_urls(url, f"{links} diff patch"),
        **dict.fromkeys(unset.split()),
        **dict.fromkeys(counts.split(), 0),
        **dict.fromkeys(["locked", "maintainer_can_modify", "merged"], False),
        **dict.fromkeys(["created_at", "updated_at"], WHEN),
        "_links": {name: {"href": url} for name in f"{links} html self".split()},
        "number": number,
        "title": title,
        "state": "open",
        "mergeable_state": "clean",
        "author_association": "CONTRIBUTOR",
        "labels": [],
        "user": user(server, owner),
        "base": side("octo", "main", base),
        "head": side(owner, branch, head),
    }


def comment(server, comment_id, number, body, login):
    return {
        **_identity(f"{server}/octo/app/issues/comments/{comment_id}"),
        **dict.fromkeys(["created_at", "updated_at"], WHEN),
        "id": comment_id,
        "issue_url": f"{server}/octo/app/issues/{number}",
        "body": body,
        "user": login and user(server, login),
    }
