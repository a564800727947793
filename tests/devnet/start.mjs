// Runs Bluesky's PLC directory, PDS and AppView on loopback, and prints their addresses as JSON.
// Start it in the folder that install.sh filled. It stops when its standard input closes.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { createRequire } from 'node:module'
import { Server } from 'node:net'
import { pathToFileURL } from 'node:url'

// The servers have no setting for the interface, and would otherwise listen on all of them.
const anywhere = Server.prototype.listen
Server.prototype.listen = function (where, ...rest) {
  const port = Number(typeof where === 'object' ? where?.port : where) || 0
  const done = [where, ...rest].find((argument) => typeof argument === 'function')
  return anywhere.call(this, port, '127.0.0.1', done)
}

const entry = pathToFileURL('node_modules/@atproto/dev-env/dist/index.js')
const { TestNetwork } = await import(entry)

// A test cannot wait five minutes for a rate limit, or two hours for a token. While `hurry` says so,
// the PDS's limit is 30 calls in a shorter window, and the tokens that it gives expire sooner.
let hurry = {}
const require = createRequire(pathToFileURL('node_modules/@atproto/pds/dist/index.js'))
const limiter = require('rate-limiter-flexible').RateLimiterMemory.prototype
const { consume } = limiter
limiter.consume = function (key, points = 1, options) {
  if (!hurry.window || this.points !== 3000) return consume.call(this, key, points, options)
  return consume.call(this, `hurried ${key}`, points * 100, { customDuration: Number(hurry.window) })
}
const jose = pathToFileURL(require.resolve('jose').replace('/cjs/', '/esm/'))
const signer = (await import(jose)).SignJWT.prototype
const { setExpirationTime } = signer
signer.setExpirationTime = function (life) {
  return setExpirationTime.call(this, hurry.token && life === '120mins' ? `${hurry.token}s` : life)
}

function linksOf({ embed, facets = [] }) {
  const marked = facets.flatMap((facet) => facet.features).map((feature) => feature.uri)
  return [...marked, (embed?.media ?? embed)?.external?.uri]
}

// Bluesky's search back end is not published. This stand-in matches links and words exactly.
async function search({ q = '*', url, since, until, cursor = 0, limit = 25 }) {
  let query = network.bsky.db.db
    .selectFrom('post')
    .innerJoin('record', 'record.uri', 'post.uri')
    .select(['post.uri', 'record.json'])
    .orderBy('post.sortAt', 'desc')
    .orderBy('post.uri')
  if (since) query = query.where('post.sortAt', '>=', new Date(since).toISOString())
  if (until) query = query.where('post.sortAt', '<', new Date(until).toISOString())
  for (const word of q.match(/[\p{L}\p{N}]+/gu) ?? []) {
    query = query.where('post.text', 'ilike', `%${word}%`)
  }
  const rows = await query.execute()
  const hits = rows.filter((row) => !url || linksOf(JSON.parse(row.json)).includes(url))
  const end = Number(cursor) + Number(limit)
  const posts = hits.slice(Number(cursor), end).map((row) => ({ uri: row.uri }))
  return end < hits.length ? { posts, cursor: `${end}` } : { posts }
}

const helper = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1')
  try {
    const query = Object.fromEntries(searchParams)
    const actions = { '/settle': () => network.processAll(300_000), '/hurry': () => (hurry = query) }
    const body = await (actions[pathname] ?? search)(query)
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body ?? {}))
  } catch (error) {
    response.writeHead(500).end(String(error))
  }
})
await once(helper.listen(0), 'listening')
const helperUrl = `http://127.0.0.1:${helper.address().port}`

const network = await TestNetwork.create({
  dbPostgresSchema: 'devnet',
  pds: { rateLimitsEnabled: true, rateLimitBypassKey: process.env.SEEDING_KEY },
  bsky: { searchUrl: helperUrl },
})
const { plc, pds, bsky } = network
console.log(JSON.stringify({ plc: plc.url, pds: pds.url, appview: bsky.url, helper: helperUrl }))

// All state is in a folder that the caller removes, so there is nothing to save.
process.stdin.on('close', () => process.exit(0)).resume()
