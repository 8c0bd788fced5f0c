// Usage: node clients.mjs node-redis|ioredis URL
import { deepEqual, equal, rejects } from "node:assert/strict";
import { Redis } from "ioredis";
import { createClient } from "redis";

const days = ["login:2019-01-01", "login:2019-01-02"];
const release = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

function fail(error) {
  console.error(error);
  process.exit(1);
}

async function nodeRedis(url) {
  const client = await createClient({ url }).on("error", fail).connect();
  deepEqual(await client.multi().setBit(days[0], 88000, 1).setBit(days[1], 7, 1).exec(), [0, 0]);
  equal(await client.bitOp("OR", "both", days), 11001);
  equal(await client.bitCount("both"), 2);
  equal(await client.sendCommand(["RC.COUNT", "login[2019]"]), 2);
  await client.pfAdd("uv", ["a", "b"]);
  equal(await client.pfCount("uv"), 2);
  equal(await client.set("lock", "token", { condition: "NX", expiration: { type: "EX", value: 3600 } }), "OK");
  equal(await client.eval(release, { keys: ["lock"], arguments: ["token"] }), 1);
  await rejects(client.lPush("both", "job"), /WRONGTYPE/);

  const worker = await client.duplicate().on("error", fail).connect();
  const [job] = await Promise.all([worker.brPop("q", 0), client.lPush("q", "job")]);
  deepEqual({ ...job }, { key: "q", element: "job" });

  const found = [];
  for await (const keys of client.scanIterator({ MATCH: "login:*", COUNT: 1 })) found.push(...keys);
  deepEqual(found, days);
  await Promise.all([client.close(), worker.close()]);
}

async function ioredis(url) {
  const client = new Redis(url).on("error", fail);
  deepEqual(await client.multi().setbit(days[0], 88000, 1).setbit(days[1], 7, 1).exec(), [[null, 0], [null, 0]]);
  equal(await client.bitop("OR", "both", ...days), 11001);
  equal(await client.bitcount("both"), 2);
  equal(await client.call("RC.COUNT", "login[2019]"), 2);
  deepEqual(await client.pipeline().pfadd("uv", "a", "b").pfcount("uv").exec(), [[null, 1], [null, 2]]);
  equal(await client.set("lock", "token", "EX", 3600, "NX"), "OK");
  client.defineCommand("release", { numberOfKeys: 1, lua: release });
  equal(await client.release("lock", "other"), 0);
  equal(await client.release("lock", "token"), 1);
  await rejects(client.lpush("both", "job"), /WRONGTYPE/);

  const worker = client.duplicate().on("error", fail);
  const [job] = await Promise.all([worker.brpop("q", 0), client.lpush("q", "job")]);
  deepEqual(job, ["q", "job"]);

  deepEqual((await client.scanStream({ match: "login:*", count: 1 }).toArray()).flat(), days);
  await Promise.all([client.quit(), worker.quit()]);
}

const [library, url] = process.argv.slice(2);
await { "node-redis": nodeRedis, ioredis }[library](url);
