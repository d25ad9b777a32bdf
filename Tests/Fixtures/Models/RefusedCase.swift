// The compiler reaches this error only in a file that has no other.
import MortalArchive

struct Loose {}

@Archivable enum Choice {
  // error: mark the type @Archivable, make it Codable
  case loose(Loose)
}
