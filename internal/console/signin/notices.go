package signin

import (
	"html/template"
	"net/http"
)

// notice is one of the guard's own pages, with a link that leads on.
type notice struct {
	status         int
	Title, Text    string
	Link, LinkText string
	Assets         string
}

var noticePage = template.Must(template.New("notice").Parse(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}} · Durable Clause</title>
<link rel="icon" href="{{.Assets}}icon.svg">
<link rel="stylesheet" href="{{.Assets}}console.css">
</head>
<body>
<main class="notice">
<h1>{{.Title}}</h1>
<p>{{.Text}}</p>
<p><a href="{{.Link}}">{{.LinkText}}</a></p>
</main>
</body>
</html>
`))

func (g *Guard) show(w http.ResponseWriter, n notice) {
	n.Assets = g.prefix + "/assets/"
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(n.status)
	_ = noticePage.Execute(w, n) // It fails only if the browser has gone.
}

func (g *Guard) signedOut() notice {
	return notice{
		status:   http.StatusOK,
		Title:    "You have signed out",
		Text:     "You may still be signed in with your provider. On a shared computer, sign out there too.",
		Link:     g.settings.URL + signInPath,
		LinkText: "Sign in",
	}
}

func (g *Guard) sessionEnded() notice {
	return notice{
		status:   http.StatusUnauthorized,
		Title:    "Your session has ended",
		Text:     "Nothing was changed. Sign in, and do it again.",
		Link:     g.settings.URL + "/",
		LinkText: "Sign in",
	}
}

func (g *Guard) attemptEnded() notice {
	return notice{
		status:   http.StatusBadRequest,
		Title:    "This sign-in has expired",
		Text:     "It took too long, or was begun in another browser or at another address. The console also needs cookies.",
		Link:     g.settings.URL + "/",
		LinkText: "Try again",
	}
}

func (g *Guard) denied(reason string) notice {
	return notice{
		status:   http.StatusForbidden,
		Title:    "Your provider did not sign you in",
		Text:     "It said: " + reason,
		Link:     g.settings.URL + signInPath,
		LinkText: "Try again",
	}
}

func (g *Guard) notAdmitted(who account) notice {
	text := "You are signed in as " + who.name() + ". Ask whoever runs this console to admit you."
	if who.Address == "" {
		text += " Your provider gave no verified email address."
	}
	return notice{
		status:   http.StatusForbidden,
		Title:    "You have no access to this console",
		Text:     text,
		Link:     g.settings.URL + signInPath,
		LinkText: "Use another account",
	}
}

func providerAway(page string) notice {
	return notice{
		status:   http.StatusServiceUnavailable,
		Title:    "Signing in is not possible now",
		Text:     "The console cannot use its sign-in provider, and its log says why. Runs go on, and shared links still work.",
		Link:     page,
		LinkText: "Try again",
	}
}

func signInFailed(page string) notice {
	return notice{
		status:   http.StatusBadGateway,
		Title:    "Signing in failed",
		Text:     "Your provider did not confirm who you are. If this happens again, tell whoever runs this console; its log says why.",
		Link:     page,
		LinkText: "Try again",
	}
}
