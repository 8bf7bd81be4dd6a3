// Prints the test files that `vitest related` runs for each of some paths, from one start of Vitest.
import { resolve } from 'node:path'
import { createVitest, parseCLI } from 'vitest/node'

const request = JSON.parse(process.argv[1])
const { options } = parseCLI(['vitest', ...request.arguments])
const vitest = await createVitest('test', { ...options, watch: false })
const answer = {}
for (const path of request.paths) {
  vitest.config.related = [resolve(path)]
  answer[path] = (await vitest.getRelevantTestSpecifications()).map((each) => each.moduleId)
}
await vitest.close()
console.log(JSON.stringify(answer))
