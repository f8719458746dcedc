package servers

import (
	"context"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/temporalio/ui-server/v2/server/api"
	"github.com/temporalio/ui-server/v2/server/config"
	"github.com/temporalio/ui-server/v2/server/headers"
	"github.com/temporalio/ui-server/v2/server/route"
	"github.com/temporalio/ui-server/v2/ui"
	"go.temporal.io/sdk/client"
	"google.golang.org/grpc/metadata"

	"github.com/durableclause/durableclause/internal/stack"
	"github.com/durableclause/durableclause/internal/stack/uiguard"
	"github.com/durableclause/durableclause/internal/storage/blob"
	"github.com/durableclause/durableclause/internal/storage/codec"
	"github.com/durableclause/durableclause/internal/storage/encryption"
)

func startUI(folder stack.Folder, p ports, secret stack.Secret, keys encryption.Keyring, localConsole http.Handler) (stop func(), err error) {
	routes, err := uiRoutes(p)
	if err != nil {
		return nil, err
	}
	vault, err := blob.Open(context.Background(), folder.Blobs(), client.DefaultNamespace, keys)
	if err != nil {
		return nil, err
	}
	translator, err := codec.Translator(vault, keys)
	if err != nil {
		return nil, err
	}
	routes.POST(stack.CodecPath+"/*", echo.WrapHandler(translator))
	listener, err := net.Listen("tcp", address(p.ui))
	if err != nil {
		return nil, err
	}
	temporalUI := uiguard.New(secret, withSecret(secret, routes))
	// A ServeMux would rewrite the paths of the UI, which hold ids.
	pages := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path+"/", stack.ConsolePath+"/") {
			localConsole.ServeHTTP(w, r)
		} else {
			temporalUI.ServeHTTP(w, r)
		}
	})
	server := &http.Server{Handler: pages, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // It ends only when closed.
	return func() { _ = server.Close() }, nil
}

// uiRoutes assembles the UI from its parts, since its own server would listen with no guard in front.
func uiRoutes(p ports) (*echo.Echo, error) {
	provider, err := config.NewConfigProviderWithRefresh(&config.Config{
		TemporalGRPCAddress: address(p.frontend), DefaultNamespace: client.DefaultNamespace,
		DisableNewsFetch: true, Codec: config.Codec{Endpoint: stack.CodecPath},
		// Only so does the page keep the guard's key and send it. There is no provider: the guard answers under /auth.
		Auth: config.Auth{Enabled: true, RedirectToProvider: true},
	})
	if err != nil {
		return nil, err
	}
	assets, err := ui.Assets()
	if err != nil {
		return nil, err
	}
	assets, err = fs.Sub(assets, "local")
	if err != nil {
		return nil, err
	}
	routes := echo.New()
	routes.HTTPErrorHandler = func(err error, c echo.Context) {
		// A page that is closed in the middle of a request is nothing to log.
		if c.Request().Context().Err() == nil {
			routes.DefaultHTTPErrorHandler(err, c)
		}
	}
	routes.Use(middleware.Recover(), middleware.Secure())
	if err := route.SetAPIRoutes(routes, provider, []api.Middleware{headers.WithForwardHeaders([]string{"Caller-Type"})}); err != nil {
		return nil, err
	}
	route.SetRenderRoute(routes, "/")
	return routes, route.SetUIRoutes(routes, "", assets, provider)
}

// withSecret makes the UI's calls to Temporal carry the secret, which the browser does not have.
func withSecret(secret stack.Secret, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Most routes pass the header on; the one for a raw history passes only the context.
		r = r.Clone(metadata.AppendToOutgoingContext(r.Context(), "authorization", secret.Bearer()))
		r.Header.Set("Authorization", secret.Bearer())
		next.ServeHTTP(w, r)
	})
}
