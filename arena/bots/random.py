"""`random`: any legal move, each as likely as the others."""

from arena import Bot, Move, View


class Random(Bot):
    def choose(self, view: View) -> Move:
        # Python keeps random() the same in every version, and does not promise that of choice().
        return view.legal[int(self.rng.random() * len(view.legal))]
