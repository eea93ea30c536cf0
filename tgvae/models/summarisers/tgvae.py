"""`tgvae` on paired data (section 3.2): `var-seq2seq` with a prior from the source's topics."""

from tgvae.models.parts.prior import Prior
from tgvae.models.summarisers.var_seq2seq import VarSeq2Seq
from tgvae.models.tgvae import TopicPrior


class TGVAESummariser(VarSeq2Seq):
    def make_prior(self) -> Prior:
        return TopicPrior(self.architecture, self.lexicon)


MODEL = TGVAESummariser
