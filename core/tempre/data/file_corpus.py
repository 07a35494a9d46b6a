from tempre.data.corpus import Corpus


class FileCorpus(Corpus): ...
