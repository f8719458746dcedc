# Functions that look non-deterministic to workflowcheck, and are not.
decls:
  # Allocating may start the garbage collector's goroutines.
  runtime.mallocgc: false
  # It only looks at whether its context, which never ends, has ended.
  (*github.com/ichiban/prolog/engine.Promise).Force: false
  # It sorts the keys.
  github.com/durableclause/durableclause/internal/ordered.KeysBy: false
  # Its result does not depend on the order.
  maps.Equal: false
