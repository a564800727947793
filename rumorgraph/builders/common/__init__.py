"""What several kinds of graph share: cut-offs, follows, and arithmetic on trees and edges."""
