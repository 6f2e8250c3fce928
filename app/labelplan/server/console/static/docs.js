// The API's reference. Its requests use the console's session, unless a key has been given there.

import { session, urlOf } from "./ui/api.js";

function requestInterceptor(request) {
  const token = session()?.csrf_token;
  if (token && !request.headers.Authorization) request.headers["X-CSRF-Token"] = token;
  return request;
}

const spec = await (await fetch(urlOf("/openapi.json"))).json();
globalThis.SwaggerUIBundle({
  spec: { ...spec, servers: [{ url: urlOf("/").slice(0, -1) }] },
  dom_id: "#swagger-ui",
  deepLinking: true,
  // Each operation shows its own schemas. Drawing the list of them all freezes the tab for seconds.
  defaultModelsExpandDepth: -1,
  docExpansion: "none",
  validatorUrl: null,
  requestInterceptor,
  // The curl command on show should not carry the session's token.
  showMutatedRequest: false,
});
