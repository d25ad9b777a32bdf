/// How much of a heap was read, and what could not be.
struct Coverage {
  /// The live Swift objects, and their size.
  var objects = 0
  var bytes = 0
  /// The size of the blocks that are not Swift objects.
  var otherBytes = 0
  var partlyGuessedObjects = 0
  var damagedObjects = 0
  /// Objects whose class was in a library that has since been unloaded.
  var unloadedObjects = 0
  var gaps: [HeapGap] = []
  var buildGaps = Set<BuildGap>()

  /// Adds the counts of another part of the same heap.
  mutating func addCounts(of other: Coverage) {
    objects += other.objects
    bytes += other.bytes
    otherBytes += other.otherBytes
    partlyGuessedObjects += other.partlyGuessedObjects
    damagedObjects += other.damagedObjects
    unloadedObjects += other.unloadedObjects
  }

  /// One block may look like such an object by chance, so that one gets only a note.
  var unloadedGap: HeapGap? {
    unloadedObjects > 1 ? .unloadedLibrary(objects: unloadedObjects) : nil
  }

  /// A sentence for each thing that the reader should know about `program`'s result.
  func notes(about program: String) -> [String] {
    let unloaded =
      "\(program) may have 1 object from a library that it has unloaded, and Mortal cannot tell "
      + "whether that object has leaked"
    return (unloadedObjects == 1 ? [unloaded] : []) + buildGaps.map(\.explanation).sorted()
  }
}
