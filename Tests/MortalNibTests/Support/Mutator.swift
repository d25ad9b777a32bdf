import MortalNib
import TestSupport

/// Damages files at random, and puts whatever still opens through all that can be done with a nib.
struct Mutator {
  private(set) var (opened, refused) = (0, 0)
  /// The promises that were broken.
  private(set) var faults: [String] = []

  private var random: SeededGenerator

  init(seed: Int) { random = SeededGenerator(seed: seed) }

  mutating func mutant(of original: [UInt8]) -> [UInt8] {
    var bytes = original
    for _ in 0...random.number(below: 4) where !bytes.isEmpty {
      // Headers and trailers say the most for their size.
      let (edge, choice) = (random.number(below: min(64, bytes.count)), random.number(below: 12))
      let place =
        choice == 0
        ? edge : choice == 1 ? bytes.count - 1 - edge : random.number(below: bytes.count)
      let other = random.number(below: bytes.count)
      switch random.number(below: 16) {
      case 0: bytes.removeLast(bytes.count - place)
      case 1: bytes.remove(at: place)
      case 2: bytes.insert(contentsOf: bytes[other...].prefix(16), at: place)
      case 3...5: bytes[place] = [0, 1, 0x7f, 0x80, 0xff][random.number(below: 5)]
      case 6...8: bytes[place] ^= 1 << random.number(below: 8)
      case 9...11: bytes[place] &+= random.number(below: 2) == 0 ? 1 : 255
      case 12...13: bytes[place] = bytes[other]
      default:
        for offset in 0..<min(5, bytes.count - max(place, other)) {
          bytes[place + offset] = bytes[other + offset]
        }
      }
    }
    return bytes
  }

  /// Takes what was read from a mutant, or `nil` if it was refused.
  mutating func exercise(_ nib: Nib?) {
    guard let nib else {
      refused += 1
      return
    }
    opened += 1
    let policy = NibPolicy.all[opened % NibPolicy.all.count]
    let parts = nib.objects.filter(\.isPrototype).compactMap {
      $0.identifier.flatMap(nib.prototype)
    }
    for nib in [nib] + parts + nib.embedded.map(\.nib) + [nib.initialScene].compactMap({ $0 }) {
      if nib.verdicts(under: policy).count != nib.topLevelObjects.count {
        faults.append("a verdict is missing")
      }
      if (try? Census.expectAllFreed(loading: nib, under: policy)) == nil {
        faults.append("a load failed")
      }
    }
  }
}
