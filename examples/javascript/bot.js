// A bot that speaks gRPC from bot.proto alone.
// To play from your own machine:
//
//   ARENA_ADDRESS=127.0.0.1:50051 ARENA_TOKEN=bot_... node bot.js    (ARENA_TLS=1 for TLS)

const grpc = require("@grpc/grpc-js");
const protoLoader = require("@grpc/proto-loader");

const { ARENA_ADDRESS, ARENA_TOKEN, ARENA_TLS } = process.env;

// Your bot is this function. bot.proto describes every field of a decision.
function choose({ phase, legal, hand, snatched }) {
  if (phase === "play") {
    const merit = (move) => {
      const cards = move.split(" ").slice(1);
      const jokers = cards.filter((card) => card === "X").length;
      return cards.length === hand.length ? 100 : cards.length - 3 * jokers;
    };
    return legal.reduce((best, move) => (merit(move) > merit(best) ? move : best));
  }
  if (phase === "take-or-leave") return hand.includes(snatched[0]) ? "take" : "leave";
  if (phase === "reclaim-or-discard") return "reclaim";
  return legal.find((move) => hand.includes(parseInt(move.split(" ")[1]))) ?? legal[0];
}

function answer(decision) {
  try {
    return { id: decision.id, move: choose(decision) };
  } catch (error) {
    return { id: decision.id, error: String(error.stack ?? error) }; // Forfeits this game and no other.
  }
}

const definition = protoLoader.loadSync(`${__dirname}/bot.proto`, { keepCase: true, defaults: true });
const { Arena } = grpc.loadPackageDefinition(definition).arena.v1;
const credentials = ARENA_TLS ? grpc.credentials.createSsl() : grpc.credentials.createInsecure();
const client = new Arena(ARENA_ADDRESS, credentials, { "grpc.max_reconnect_backoff_ms": 2000 });

function play() {
  const metadata = new grpc.Metadata();
  if (ARENA_TOKEN) metadata.set("authorization", `Bearer ${ARENA_TOKEN}`);
  const stream = client.Play(metadata);
  stream.write({ hello: { max_games: 128 } });
  stream.on("data", ({ decisions }) => {
    // A bot that thinks for long should send each answer as soon as it has it.
    if (decisions.length) stream.write({ answers: decisions.map(answer) });
  });
  stream.on("error", (error) => console.error(error.details));
  stream.on("status", ({ code }) => {
    const worthRetrying = [grpc.status.UNAVAILABLE, grpc.status.ABORTED, grpc.status.CANCELLED].includes(code);
    if (ARENA_TOKEN && worthRetrying) setTimeout(play, 1000);
    else process.exit(code === grpc.status.OK ? 0 : 1);
  });
}

play();
