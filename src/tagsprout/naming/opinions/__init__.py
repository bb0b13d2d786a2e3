"""Outside opinions, from hints or an encoder, weighed against our own beliefs."""

from tagsprout.naming.opinions.blending import Blend, blend

__all__ = ["Blend", "blend"]
