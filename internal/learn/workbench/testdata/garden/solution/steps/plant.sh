echo tulip > bed.txt; touch concealed-path
