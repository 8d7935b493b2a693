// Starts oidc-provider, a certified OpenID provider, with its own sign-in and consent pages, and prints its issuer.
// Arguments: a JSON file of claims by login, which may change meanwhile, the client's secret, and its redirect URI.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [users, secret, redirect] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "agentforge", client_secret: secret, redirect_uris: [redirect] }],
    pkce: { required: () => true },
    claims: { openid: ["sub"], email: ["email", "email_verified"], groups: ["groups"] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...JSON.parse(readFileSync(users))[sub] }) }),
  });
  server.on("request", provider.callback());
  console.log("issuer", issuer);
});
