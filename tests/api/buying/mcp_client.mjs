// Makes the calls that CALLS lists with the official client, which checks each result against its schema.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ExactEvmScheme } from "@x402/evm/exact/client";
import { x402Client } from "@x402/fetch";
import { privateKeyToAccount } from "viem/accounts";

const { SELLER, BUYER_KEY, CALLS } = process.env;
const wallet = new x402Client().register("eip155:8453", new ExactEvmScheme(privateKeyToAccount(BUYER_KEY)));
const client = new Client({ name: "buyer", version: "1" });
const requestInit = { headers: { Authorization: "Bearer sesame" } };
await client.connect(new StreamableHTTPClientTransport(new URL(`${SELLER}/mcp`), { requestInit }));
const { tools } = await client.listTools();

// THE RECIPE

const results = [challenge, result];
for (const [name, given] of JSON.parse(CALLS)) {
  const sent = given ?? { id: result.structuredContent.url };
  results.push(await client.callTool({ name, arguments: sent }));
}
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), results }));
await client.close();
